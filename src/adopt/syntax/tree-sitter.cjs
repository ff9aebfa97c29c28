// The package's ES module declares a `require` of its own, which hides Node's once the build has converted it.
module.exports = require("web-tree-sitter");
