import { createReadStream, fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { MIB } from '../../shared/format.ts';

/** A worker's `process.stdin` would copy every byte through the main thread. */
export function openStandardInput(): Readable {
  const stats = fstatSync(0);
  // A file read that waits on a silent pipe could not be cancelled, and would keep the process from ending.
  const input =
    stats.isFIFO() || stats.isSocket()
      ? new Socket({ fd: 0, readable: true, writable: false })
      : createReadStream('', { fd: 0, autoClose: false, highWaterMark: MIB });
  // Whoever reads it gets the error; one that comes before the first read must not end the worker.
  return input.on('error', () => {});
}
