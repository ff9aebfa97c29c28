import { createPrivateKey, X509Certificate } from "node:crypto";
import { Fault, messageOf } from "../../engine/fault.ts";

/** A key and its certificate as PEM, the only form that Microsoft's library reads. azurerm takes PKCS#12. */
export async function certificateAsPem(bundle: Buffer, password: string): Promise<string> {
  if (bundle.includes("-----BEGIN")) return bundle.toString();
  const { asn1, pkcs12, pki } = (await import("node-forge")).default;
  try {
    const { safeContents } = pkcs12.pkcs12FromAsn1(asn1.fromDer(bundle.toString("binary")), password);
    const bags = safeContents.flatMap(({ safeBags }) => safeBags);
    const [key] = bags.flatMap((bag) => (bag.key ? pki.privateKeyToPem(bag.key) : []));
    // A bundle may hold the issuers' certificates too, in any order.
    const own = bags
      .flatMap(({ cert }) => (cert ? pki.certificateToPem(cert) : []))
      .find((pem) => key && new X509Certificate(pem).checkPrivateKey(createPrivateKey(key)));
    if (!own) throw new Error("It holds no RSA key with its certificate");
    return key + own;
  } catch (error) {
    throw new Fault(
      "The client certificate cannot be read",
      `${messageOf(error)}\nGive a PKCS#12 bundle, and check client_certificate_password.`,
    );
  }
}
