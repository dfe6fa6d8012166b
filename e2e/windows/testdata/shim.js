// Has npm's own code write the shims for a script, as `npm install` does.
const { dirname, join } = require("node:path");
require(join(dirname(process.execPath), "node_modules/npm/node_modules/cmd-shim"))(process.argv[2], process.argv[3]);
