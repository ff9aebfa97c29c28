import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import saslprep from "@mongodb-js/saslprep";
import { conceal } from "../../support/secrets.ts";

/** The server's own default. */
const ITERATIONS = 4096;
const HASHED = /^(md5[0-9a-f]{32}|SCRAM-SHA-256\$\d+:[\w+/=]+\$[\w+/=]+:[\w+/=]+)$/;

/** A SCRAM verifier (RFC 5803), so that the password itself reaches neither the network nor the server's log. */
export function storedPassword(password: string): string {
  return conceal(HASHED.test(password) ? password : verifierOf(password));
}

function verifierOf(password: string): string {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(prepared(password), salt, ITERATIONS, 32, "sha256");
  const key = (name: string): Buffer => createHmac("sha256", salted).update(name).digest();
  const stored = createHash("sha256").update(key("Client Key")).digest("base64");
  return `SCRAM-SHA-256$${ITERATIONS}:${salt.toString("base64")}$${stored}:${key("Server Key").toString("base64")}`;
}

/** The server and libpq use a password as it is if SASLprep rejects it. */
function prepared(password: string): string {
  try {
    return saslprep(password) || password;
  } catch {
    return password;
  }
}
