import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Fault, type Notice } from "../engine/fault.ts";

/** PEM text or the path of a file that holds it, and the argument that gave it. */
export interface PemSource {
  readonly value: string;
  readonly at: Notice["at"];
}

export interface ClientIdentity {
  readonly cert: string;
  readonly key: string;
}

const certificateBlock = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** Every certificate of a bundle. Node would skip a damaged one without a word. */
export async function readCertificates(source: PemSource): Promise<string> {
  const text = await readPem(source);
  const blocks = text.match(certificateBlock) ?? [];
  const whole = ["BEGIN", "END"].every(
    (end) => text.split(`${end} CERTIFICATE-`).length === blocks.length + 1,
  );
  if (blocks.length > 0 && whole && blocks.every(isCertificate)) return blocks.join("\n");
  throw new Fault(
    "Invalid certificate",
    "Expected UTF-8 text with whole -----BEGIN CERTIFICATE----- blocks, and found none or a damaged one. " +
      "Convert a DER file with `openssl x509 -inform der`.",
    { at: source.at },
  );
}

export async function readClientIdentity(
  certSource: PemSource,
  keySource: PemSource,
): Promise<ClientIdentity> {
  const cert = await readCertificates(certSource);
  const key = await readPem(keySource);
  const problem = keyProblem(cert, key);
  if (problem) throw new Fault("Invalid client key", problem, { at: keySource.at });
  return { cert, key };
}

function keyProblem(cert: string, key: string): string | undefined {
  if (key.includes("ENCRYPTED")) return "It is protected by a passphrase. Decrypt it with `openssl pkey`.";
  try {
    if (new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) return undefined;
    return "It does not belong to the client certificate. Give the key that the certificate was issued for.";
  } catch {
    return "Expected UTF-8 text with a whole -----BEGIN PRIVATE KEY----- block. Give the key in PEM form.";
  }
}

async function readPem({ value, at }: PemSource): Promise<string> {
  const text = value.includes("-----BEGIN")
    ? value
    : await readFile(value.trim(), "utf8").catch(({ code }: NodeJS.ErrnoException) => {
        // What was taken for a path may be a key that lost its first line, so it is not quoted.
        throw new Fault(
          "Cannot read the certificate or key file",
          `The value has no -----BEGIN line, and opening it as a path gave ${code}. ` +
            `Give PEM text, or a path that is absolute or relative to ${process.cwd()}.`,
          { at },
        );
      });
  // Trimming drops a BOM, the CR of CRLF and a heredoc's indentation.
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
}

function isCertificate(block: string): boolean {
  try {
    new X509Certificate(block);
    return true;
  } catch {
    return false;
  }
}
