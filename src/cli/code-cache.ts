/**
 * The file that keeps what V8 compiled of the bundle. V8 checks too little of such code: it takes that of another patch
 * release, of another bundle of the same length, or with damaged bytes, and then crashes. So the file starts with what
 * it was made by and from, and is stored as gzip, uncompressed, for the checksum.
 */
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

export interface CodeCache {
  readonly path: string;
  /** This build of Node, and the whole bundle. */
  readonly key: Buffer;
}

/** A cache holds the code that one pass needs, since a larger one takes longer to load. */
export type Purpose = "interchange" | "optimize";

/** Builds of Node that take turns have a file each. */
export function codeCacheFor(bundle: Buffer, folder: string, purpose: Purpose): CodeCache {
  const { size, mtimeMs } = statSync(process.execPath);
  const build = JSON.stringify([process.versions, process.platform, process.arch, size, mtimeMs, bundle.length]);
  return {
    path: join(folder, `${purpose}-node-${process.versions.node}-${size}.cache`),
    key: Buffer.concat([Buffer.from(build), bundle]),
  };
}

/** Nothing, if the file is missing, foreign or damaged. */
export function readCode({ path, key }: CodeCache): Buffer | undefined {
  try {
    const stored = readFileSync(path);
    const bytes = gunzipSync(stored, { chunkSize: stored.length });
    return key.equals(bytes.subarray(0, key.length)) ? bytes.subarray(key.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Other runs may be reading the file, or writing it too. */
export function writeCode({ path, key }: CodeCache, code: Buffer): void {
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, gzipSync(Buffer.concat([key, code]), { level: 0 }));
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
