/** The vendor's ids cannot be taken apart, so an import id has its parts between slashes. A part may be a list. */
import { splitList } from "./names.ts";

function decoded(text: string): string {
  return text.replace(/%[0-7][0-9A-F]/gi, decodeURIComponent);
}

function encoded(text: string, special: RegExp): string {
  return text.replace(
    special,
    (found) => `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

export function splitId(id: string): string[] {
  return id.split("/").map(decoded);
}

export function listsIn(id: string): string[][] {
  return id.split("/").map((part) => splitList(part).map(decoded));
}

export function joinId(...parts: readonly (string | null | readonly string[])[]): string {
  const item = (text: string): string =>
    encoded(text, splitList(`${text},"x"`)[0] === text ? /[/%]/g : /[/%,"() \t\r\n]/g);
  return parts
    .map((part) => (typeof part === "string" ? encoded(part, /[/%]/g) : (part ?? []).map(item).join()))
    .join("/");
}
