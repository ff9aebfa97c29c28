/** The vendor's ids cannot be taken apart, so an import id has its parts between slashes. */
export function splitId(id: string): string[] {
  return id.split("/").map((part) => part.replace(/%2F|%25/gi, decodeURIComponent));
}

export function joinId(...parts: readonly (string | null)[]): string {
  return parts.map((part) => (part ?? "").replace(/[/%]/g, encodeURIComponent)).join("/");
}
