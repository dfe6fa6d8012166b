// Makes a stored task look old, which no command can.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";

const head = '{"summary":{';
const stamp = '"updatedAt":"';

/** Every stored value ends in a CRC-32 of the rest. */
function endOfValue(file, start) {
  for (let end = start + 1; end + 4 <= file.length; end++) {
    if (file.readUInt32BE(end) === crc32(file.subarray(start, end))) return end;
  }
  throw new Error("The task's head has no checksum.");
}

/** Moves the task's last change back to the year 2020. */
export function backdate(folder, taskId) {
  const path = join(folder, readdirSync(folder).find((name) => name.startsWith(`${taskId}-`) && name.endsWith(".db")));
  const file = readFileSync(path);
  for (let start = file.indexOf(head); start >= 0; start = file.indexOf(head, start + 1)) {
    const end = endOfValue(file, start);
    file.write("2020", file.indexOf(stamp, start) + stamp.length);
    file.writeUInt32BE(crc32(file.subarray(start, end)), end);
  }
  writeFileSync(path, file, { flag: "r+" });
}
