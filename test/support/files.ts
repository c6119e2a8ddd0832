import { createCipheriv, createHash, hash } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

export const KIB = 1024;
export const MIB = 1024 * KIB;

const root = join(realpathSync(tmpdir()), `s5w-test-${process.pid}-${Date.now().toString(36)}`);

export function removeTempFolders(): void {
  rmSync(root, { recursive: true, force: true });
}
// Vitest ends its workers without an exit event.
if (process.env.VITEST) (await import('vitest')).afterAll(removeTempFolders);
else process.once('exit', removeTempFolders);

/** A new empty folder, removed after the test file or, outside Vitest, when the process ends. */
export function tempFolder(): string {
  mkdirSync(root, { recursive: true });
  return mkdtempSync(join(root, 'folder-'));
}

function* seededPieces(size: number, seed: number | string): Generator<Buffer> {
  const noise = createCipheriv('aes-256-ctr', hash('sha256', String(seed), 'buffer'), Buffer.alloc(16));
  for (let position = 0; position < size; position += MIB) {
    const piece = noise.update(Buffer.alloc(Math.min(MIB, size - position)));
    // No known format and no text begins like this, so the server leaves the file's name alone.
    if (position === 0 && size > 2) piece.fill(0x03, 0, 1);
    yield piece;
  }
}

/** Binary noise: the same for the same seed. */
export function seededBytes(size: number, seed: number | string = 1): Buffer {
  return Buffer.concat([...seededPieces(size, seed)]);
}

/** Writes `seededBytes` in constant memory, making parent folders. The default seed is the path. */
export async function writeSeededFile(
  path: string,
  size: number,
  seed: number | string = path,
): Promise<{ path: string; size: number; sha256: string }> {
  await mkdir(dirname(path), { recursive: true });
  await pipeline(seededPieces(size, seed), createWriteStream(path));
  return { path, size, sha256: await sha256OfFile(path) };
}

/** A seeded file in a temporary folder of its own. */
export function tempFile(
  name: string,
  size: number,
  seed?: number | string,
): ReturnType<typeof writeSeededFile> {
  return writeSeededFile(join(tempFolder(), name), size, seed);
}

export function sha256(content: Uint8Array | string): string {
  return hash('sha256', content);
}

export async function sha256OfFile(path: string): Promise<string> {
  const running = createHash('sha256');
  for await (const piece of createReadStream(path, { highWaterMark: MIB })) running.update(piece);
  return running.digest('hex');
}
