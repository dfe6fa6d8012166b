// `condenser enable` writes this file anew, with an id that keeps the plugin apart from the one it replaces in a running gateway.
export const installation = "source";
