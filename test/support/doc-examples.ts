import { readFile } from "node:fs/promises";

/** The code blocks of one language on a page of docs/, in order. */
export async function examplesIn(page: string, language: string): Promise<string[]> {
  const text = await readFile(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, kind, code = ""]) =>
    kind === language ? code : [],
  );
}
