import { useEffect, useState, type ReactNode } from 'react';
import { durationText, t } from '../texts/texts.ts';

/** Ticks only while there is something to count down to. */
export function RetryCountdown({ at }: { at: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const tick = (): void => {
      setNow(Date.now());
      if (Date.now() >= at) clearInterval(timer);
    };
    const timer = setInterval(tick, 1000);
    tick();
    return () => clearInterval(timer);
  }, [at]);
  return at > now ? t('retryIn', { time: durationText((at - now) / 1000) }) : t('retryingNow');
}
