export { CaromError } from "./checks.mjs";
export { World } from "./world.mjs";
