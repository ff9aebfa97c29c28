const TOKEN = /\\(.)|([%_])|(.)/gs;

/** Whether a database's or a host's pattern, with `%`, `_` and `\`, matches a name. */
export function matchesPattern(pattern: string, name: string): boolean {
  // A regular expression would try every way to share the name among several %. This keeps the ends reached.
  let ends = [0];
  for (const [token, escaped = token, wildcard] of pattern.matchAll(TOKEN)) {
    const [first] = ends;
    if (first === undefined) return false;
    if (wildcard === "%") ends = Array.from({ length: name.length - first + 1 }, (_, more) => first + more);
    else ends = ends.filter((at) => (wildcard ? at < name.length : name[at] === escaped)).map((at) => at + 1);
  }
  return ends.includes(name.length);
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
