// A host that asks once, and then has nothing more to do. It never stops the sidecar.
import { node } from "../node.ts";
import { Sidecar } from "../sidecar.ts";

const sidecar = new Sidecar({ runtime: node, argv: [process.argv[2], "serve"], on: {}, onLost: console.error });
console.log(JSON.stringify((await sidecar.request("task/list", {})).tasks));
