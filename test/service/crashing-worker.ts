/** The real worker, which crashes when the test says so. */
import '../../app/main/worker/main.ts';

new BroadcastChannel('crash the worker').onmessage = () => {
  throw new Error('crashed on request');
};
