// What the server says of itself: its languages, its limits, and whether it has models and files to write.

import { get } from "./api.js";

export const server = {};

export async function loadServer() {
  Object.assign(server, await get("info"));
}
