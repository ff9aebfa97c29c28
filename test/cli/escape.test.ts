import { expect, test } from "vitest";
import { asJson, fenced, forCsv, forHcl, forMarkdown, forMermaid } from "../../src/cli/render/escape.ts";
import { printable } from "../../src/support/printable.ts";

test.each([
  [printable, "a\x1b[2J\n\u202eé", "a\\u001b[2J\\u000a\\u202eé"],
  [forCsv, '=SUM(1,"2")', `"'=SUM(1,""2"")"`],
  [forCsv, "@localhost", "'@localhost"],
  [forMarkdown, "<b>|*_`", "<code>&#60;b&#62;&#124;&#42;&#95;&#96;</code>"],
  [forMermaid, 'a"]-->#b', '"a#34;#93;--#62;#35;b"'],
  [forHcl, `\${a} %{b} "\\\n`, `"$\${a} %%{b} \\"\\\\\\u000a"`],
])("%o keeps text as text", (escaper, text, expected) => {
  expect(escaper(text)).toBe(expected);
});

test("JSON holds no control character, and reads back the same", () => {
  const value = { name: "a\x9b\u202e\n" };
  expect(asJson(value)).toMatch(/^[ -~\n]*$/);
  expect(JSON.parse(asJson(value))).toEqual(value);
});

test("no line can close a fence", () => {
  expect(fenced(["````"])).toEqual(["`````", "````", "`````"]);
});
