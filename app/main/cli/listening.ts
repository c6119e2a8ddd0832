import { ProblemError } from '../../shared/problem.ts';

export function explainListenError(error: NodeJS.ErrnoException & { port?: number }): never {
  if (error.syscall !== 'listen') throw error;
  const cause = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${error.code})`;
  throw new ProblemError('invalid-input', {
    reason: `Port ${error.port} ${cause}. Choose another with --port; 0 takes any free one.`,
  });
}
