import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isIPv4 } from "node:net";

/** A certificate and its private key in PEM, under the names that `tls.createServer` takes. */
export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

const DAY = 24 * 60 * 60 * 1000;

/**
 * Makes a certificate that is its own authority, for a server or a client, valid for a year for the given
 * host names and IP addresses.
 *
 * The structure (RFC 5280, section 4.1) is spelt out because Terraform needs a new one at every launch of the
 * provider, and an X.509 library takes longer to load than Node takes to start. Node does the cryptography.
 */
export function selfSignedCertificate(hosts: readonly [string, ...string[]]): Certificate {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const name = sequence(der(TAG.set, sequence(OID.commonName, der(TAG.utf8, Buffer.from(hosts[0])))));
  const algorithm = sequence(OID.ecdsaWithSha256);
  const body = sequence(
    der(TAG.version, der(TAG.integer, Buffer.of(2))),
    der(TAG.integer, Buffer.of(1), randomBytes(15)), // The leading byte keeps the serial number positive.
    algorithm,
    name,
    sequence(time(Date.now() - DAY), time(Date.now() + 365 * DAY)),
    name,
    publicKey.export({ type: "spki", format: "der" }),
    der(
      TAG.extensions,
      sequence(
        sequence(OID.basicConstraints, TRUE, der(TAG.octets, sequence(TRUE))),
        sequence(OID.keyUsage, TRUE, der(TAG.octets, SIGNS_DATA_AND_CERTIFICATES)),
        sequence(OID.subjectAltName, der(TAG.octets, sequence(...hosts.map(alternativeName)))),
      ),
    ),
  );
  const signed = sequence(body, algorithm, der(TAG.bits, Buffer.of(0), sign("sha256", body, privateKey)));
  const lines = signed.toString("base64").replace(/.{1,64}/g, "$&\n");
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`,
    key: privateKey.export({ type: "sec1", format: "pem" }).toString(),
  };
}

const TAG = {
  boolean: 0x01,
  integer: 0x02,
  bits: 0x03,
  octets: 0x04,
  oid: 0x06,
  utf8: 0x0c,
  utcTime: 0x17,
  generalizedTime: 0x18,
  sequence: 0x30,
  set: 0x31,
  dnsName: 0x82,
  ipAddress: 0x87,
  version: 0xa0,
  extensions: 0xa3,
};

const OID = {
  commonName: der(TAG.oid, Buffer.from("550403", "hex")), // 2.5.4.3
  keyUsage: der(TAG.oid, Buffer.from("551d0f", "hex")), // 2.5.29.15
  subjectAltName: der(TAG.oid, Buffer.from("551d11", "hex")), // 2.5.29.17
  basicConstraints: der(TAG.oid, Buffer.from("551d13", "hex")), // 2.5.29.19
  ecdsaWithSha256: der(TAG.oid, Buffer.from("2a8648ce3d040302", "hex")), // 1.2.840.10045.4.3.2
};

const TRUE = der(TAG.boolean, Buffer.of(0xff));
const SIGNS_DATA_AND_CERTIFICATES = der(TAG.bits, Buffer.of(2, 0b1000_0100));

function der(tag: number, ...parts: readonly Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const digits: number[] = [];
  for (let rest = content.length; rest > 0; rest >>= 8) digits.unshift(rest & 0xff);
  const length = content.length < 0x80 ? [content.length] : [0x80 | digits.length, ...digits];
  return Buffer.concat([Buffer.of(tag, ...length), content]);
}

function sequence(...parts: readonly Buffer[]): Buffer {
  return der(TAG.sequence, ...parts);
}

/** Years before 2050 must be written with two digits, and later ones with four. */
function time(milliseconds: number): Buffer {
  const text = new Date(milliseconds).toISOString().replace(/[-:T]|\.\d+/g, "");
  return text < "2050"
    ? der(TAG.utcTime, Buffer.from(text.slice(2)))
    : der(TAG.generalizedTime, Buffer.from(text));
}

function alternativeName(host: string): Buffer {
  if (host.includes(":")) return der(TAG.ipAddress, ipv6Bytes(host));
  if (isIPv4(host)) return der(TAG.ipAddress, Buffer.from(host.split(".").map(Number)));
  return der(TAG.dnsName, Buffer.from(host));
}

function ipv6Bytes(address: string): Buffer {
  const canonical = new URL(`http://[${address}]`).hostname.slice(1, -1);
  const [head = "", tail = ""] = canonical.split("::").map((half) =>
    half
      .split(":")
      .map((group) => group.padStart(4, "0"))
      .join(""),
  );
  return Buffer.from(head + tail.padStart(32 - head.length, "0"), "hex");
}
