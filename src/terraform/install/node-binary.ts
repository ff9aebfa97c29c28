/** A Node executable to ship with the provider. It may be for another system, so it is read and not run. */
import { readFile } from "node:fs/promises";
import { Fault, messageOf } from "../../engine/fault.ts";

export interface NodeBinary {
  readonly path: string;
  /** The system that it runs on, under Go's names, such as `linux_amd64`. */
  readonly target: string;
}

/** Node's mark for the switch that makes it a single executable application. */
export const SEA_FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";

const OLDEST = { major: 20, minor: 19 };
const ADVICE = "Give --node the node executable of a download from nodejs.org, version 20.19 or later.";

export async function readNodeBinary(path: string): Promise<NodeBinary> {
  const refusal = (reason: string): Fault => new Fault(`Cannot ship ${path}`, `${reason}. ${ADVICE}`);
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw refusal(messageOf(cause));
  });
  const target = targetOf(bytes);
  if (!target) throw refusal("It is not a program for Linux, macOS or Windows on x64 or arm64");
  // Debian, Homebrew and conda keep Node itself in a library. Alpine keeps OpenSSL and others apart.
  const text = bytes.toString("latin1");
  if (!text.includes(SEA_FUSE) || /"node_shared\w*": *"?true/.test(text)) {
    throw refusal("It is not a Node that runs without libraries of its own");
  }
  // Only a release says where it was published.
  const [, major, minor] = (/nodejs\.org\/download\/release\/v(\d+)\.(\d+)/.exec(text) ?? []).map(Number);
  if (major && (major - OLDEST.major || Number(minor) - OLDEST.minor) < 0) {
    throw refusal(`It is Node ${major}.${minor}`);
  }
  return { path, target };
}

/** From the header of an ELF, Mach-O or PE file. */
function targetOf(bytes: Buffer): string | undefined {
  const machine = (offset: number): number => (offset + 2 <= bytes.length ? bytes.readUInt16LE(offset) : 0);
  const startsWith = (hex: string): boolean => bytes.toString("hex", 0, hex.length / 2) === hex;
  const among = (system: string, found: number, amd64: number, arm64: number): string | undefined =>
    ({ [amd64]: `${system}_amd64`, [arm64]: `${system}_arm64` })[found];
  if (startsWith("7f454c46")) return among("linux", machine(18), 0x3e, 0xb7);
  if (startsWith("cffaedfe")) return among("darwin", machine(4), 7, 12);
  if (startsWith("4d5a")) return among("windows", machine(machine(0x3c) + 4), 0x8664, 0xaa64);
  return undefined;
}
