// How to start Condenser. `condenser enable` writes this file anew, with the path of its own copy.
export const condenser: string[] = ["condenser"];
