import { Fault } from "../../engine/fault.ts";

const ATTRIBUTE =
  /\s*(?:AND\s+)?(CIPHER|ISSUER|SUBJECT)\s*(?:'((?:[^'\\]|\\.|'')*)'|"((?:[^"\\]|\\.|"")*)")/gisy;

/** What follows REQUIRE, from its attributes. It is valid SQL wherever a backslash escapes. */
export function requirementOf(attributes: Readonly<Record<string, string | null>>): string {
  return Object.entries(attributes)
    .flatMap(([name, text]) => (text ? `${name} '${text.replace(/['\\]/g, "$&$&")}'` : []))
    .sort()
    .join(" AND ");
}

/** Parses what follows REQUIRE and writes it anew, so that none of the user's text is sent as SQL. */
export function canonicalRequirement(text: string, argument: string): string {
  const clause = text.trim();
  if (/^(NONE|SSL|X509)$/i.test(clause)) return clause.toUpperCase();

  const matches = [...clause.matchAll(ATTRIBUTE)];
  const attributes = Object.fromEntries(
    matches.map(([, name = "", single, double = ""]) => {
      const escapes = single === undefined ? /\\(.)|"(")/gs : /\\(.)|'(')/gs;
      return [name.toUpperCase(), (single ?? double).replace(escapes, "$1$2")];
    }),
  );
  const isWhole = matches.map(([match]) => match).join("") === clause;
  const isSound = Object.values(attributes).filter(Boolean).length === matches.length;
  if (matches.length > 0 && isWhole && isSound) return requirementOf(attributes);
  throw new Fault(
    `${JSON.stringify(text)} is not a TLS requirement`,
    "Use NONE, SSL or X509, or any of SUBJECT '…', ISSUER '…' and CIPHER '…', joined by AND.",
    { at: [argument] },
  );
}
