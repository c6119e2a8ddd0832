import { refuse } from './causes.ts';

export function explainFailedStart(error: NodeJS.ErrnoException & { port?: number }): never {
  if (error.syscall !== 'listen') refuse(error.message);
  const cause = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${error.code})`;
  refuse(`Port ${error.port} ${cause}. Choose another with --port; 0 takes any free one.`);
}
