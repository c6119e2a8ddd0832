/** Tells the benchmark that this process listens, answers its questions, and ends with it. */
export function announce(ready: { port: number; token?: string }, report: () => object = () => ({})): void {
  const before = process.cpuUsage();
  process.on('message', () => {
    const { user, system } = process.cpuUsage(before);
    process.send!({ ...report(), cpuSeconds: (user + system) / 1e6 });
  });
  process.on('disconnect', () => process.exit());
  process.send!(ready);
}
