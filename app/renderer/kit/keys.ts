type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey'>;

export function hasCommandKey({ ctrlKey, metaKey }: Pick<KeyPress, 'ctrlKey' | 'metaKey'>): boolean {
  return ctrlKey || metaKey;
}

/** The character pressed with Ctrl or ⌘. A Cyrillic layout has no Latin letters, so there the key's place counts. */
export function shortcutOf(event: KeyPress): string | null {
  if (!hasCommandKey(event) || event.altKey) return null;
  const isLatin = /^[ -~]+$/.test(event.key);
  return (isLatin ? event.key : event.code.replace('Key', '').replace('Comma', ',')).toLowerCase();
}
