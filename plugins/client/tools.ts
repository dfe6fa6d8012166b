// The recall tools. `condenser enable` writes this file anew, with the definitions in it.
export { default as tools } from "../../rpc/tools/tools.json";
