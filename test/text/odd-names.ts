/** Names that mean something to SQL, YAML, HCL, a URL, an import id, a spreadsheet, a terminal or JavaScript. */
export const ODD_NAMES: readonly string[] = [
  ...["it's", 'say"hi"', '"quoted"', "back`tick", "`ticked`", "back\\slash", "ends\\", "--x", "a;r"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: HCL's own templates
  ...["${x}", "$${x}", "%{if}", "100%", "%2f", "a_b", "$&", "#1?", "a/b", "a@b", "a:b", "a,b", "(x)", "{a}"],
  ...["=1+1", "+x", "@x", "st*r", "*", "a.b", "a|b", "<b>&amp;", "[a](b)", "a b", " lead", "function x"],
  ...["new\nline", "tab\there", "cr\rlf", "\x1b[31mred", "csi\x9b2j", "rtl\u202eabc", "\ufeffmark"],
  ...["数据", "данные", "مرحبا", "é", "e\u0301e", "😀", "null", "007", "__proto__", "constructor"],
];
