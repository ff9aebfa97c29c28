/**
 * No text of ours is built from a secret. But a gateway may quote a request in its refusal, and a library may
 * log one, so each secret is noted when it is first held, and masked in whatever is passed on.
 */

const MASK = "<secret>";

/** Masking a password such as `root` or `postgres` would garble messages, and so give it away. */
const COMMON_WORD = /^(.{0,5}|[a-z]{6,11})$/is;

/** What is a credential by its form: a URL's password, an Authorization header, a JSON Web Token. */
const CREDENTIALS = [
  /(?<=:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g,
  /(?<=authorization\W{1,4}(?:Basic|Bearer) )[\w~+/.=-]+/gi,
  /(?<=\b(?:Basic|Bearer) )[\w~+/.=-]{24,}/g,
  /\beyJ[\w-]{8,}\.[\w.-]+/g,
];

const spellings = new Set<string>();

/** Notes a secret, as it is and as a URL, a form, JSON or HTML would spell it. Returns it. */
export function conceal<T extends string | null | undefined>(secret: T): T {
  const text = secret?.trim() ?? "";
  if (COMMON_WORD.test(text) || spellings.has(text)) return secret;
  const inForm = new URLSearchParams({ _: text }).toString().slice(2);
  const inHtml = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  for (const spelling of [
    text,
    inForm,
    encodeURIComponent(Buffer.from(text).toString()),
    JSON.stringify(text).slice(1, -1),
    inHtml,
    inHtml.replaceAll('"', "&quot;"),
  ]) {
    spellings.add(spelling);
  }
  return secret;
}

export function redacted(text: string): string {
  // One secret may hold another, so the longest goes first.
  const found = [...spellings].filter((each) => text.includes(each)).sort((a, b) => b.length - a.length);
  return [...found, ...CREDENTIALS].reduce<string>((rest, each) => rest.replaceAll(each, MASK), text);
}

/** Libraries log here under DEBUG, NODE_DEBUG and AZURE_LOG_LEVEL, and Terraform copies it into TF_LOG. */
export function redactStandardError(): void {
  const { HTTPS_PROXY, https_proxy, ALL_PROXY, all_proxy, HTTP_PROXY, http_proxy } = process.env;
  for (const proxy of [HTTPS_PROXY, https_proxy, ALL_PROXY, all_proxy, HTTP_PROXY, http_proxy])
    conceal(URL.parse(proxy ?? "")?.password);
  const write = process.stderr.write.bind(process.stderr) as (...all: unknown[]) => boolean;
  process.stderr.write = (chunk: unknown, ...rest: unknown[]): boolean =>
    write(typeof chunk === "string" ? redacted(chunk) : chunk, ...rest);
}
