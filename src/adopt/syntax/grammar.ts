export { default as grammar } from "@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm";
export { default as runtime } from "web-tree-sitter/web-tree-sitter.wasm";
