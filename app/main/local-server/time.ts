export function nowSeconds(): number {
  return Math.floor(Date.now() / 1000);
}

export function timestamp(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace('.000Z', '+00:00');
}
