// Preloaded into each timed Node process: writes down what all its threads used.
const { readFileSync, writeFileSync } = require('node:fs');

if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    // On Linux `maxRSS` starts at the size of the parent process.
    const peakKib =
      process.platform === 'linux'
        ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
        : maxRSS;
    const usage = { peakMib: peakKib / 1024, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 };
    writeFileSync(process.env.BENCH_USAGE_FILE, JSON.stringify(usage));
  });
}
