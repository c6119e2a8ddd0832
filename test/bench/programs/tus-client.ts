import { createReadStream } from 'node:fs';
import pLimit from 'p-limit';
import { Upload } from 'tus-js-client';
import { files, url } from './job.ts';

/** Uppy's default. */
const FILES_AT_ONCE = 20;

await pLimit(FILES_AT_ONCE).map(
  files,
  ({ name, path }) =>
    new Promise((onSuccess, onError) => {
      const options = { endpoint: `${url}/files`, metadata: { filename: name }, onSuccess, onError };
      new Upload(createReadStream(path), options).start();
    }),
);
