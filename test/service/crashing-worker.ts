/** The real worker, which crashes when the test says so. */
import '../../out/worker/worker.cjs';

new BroadcastChannel('crash the worker').onmessage = () => {
  throw new Error('crashed on request');
};
