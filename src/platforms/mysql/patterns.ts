const TOKEN = /\\(.)|([%_])|(.)/gs;

/** Whether a database's or a host's pattern, with `%`, `_` and `\`, matches a name. */
export function matchesPattern(pattern: string, name: string): boolean {
  const source = pattern.replace(TOKEN, (_, escaped?: string, wildcard?: string, plain: string = "") => {
    if (wildcard) return wildcard === "%" ? ".*" : ".";
    return (escaped ?? plain).replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
  });
  return new RegExp(`^${source}$`, "s").test(name);
}

/** Of the patterns that match, the server heeds only one: a literal, or else the latest first wildcard. */
export function specificity(pattern: string): number {
  const wildcard = [...pattern.matchAll(TOKEN)].findIndex(([, , found]) => found);
  return wildcard < 0 ? Number.MAX_SAFE_INTEGER : wildcard;
}

/** The pattern that matches one name and no other. */
export function literalPatternOf(name: string): string {
  return name.replace(/[%_\\]/g, "\\$&");
}

/** The name that a pattern looks like: its escapes are dropped, and its wildcards stay as characters. */
export function plainNameOf(pattern: string): string {
  return pattern.replace(/\\(.)/gs, "$1");
}
