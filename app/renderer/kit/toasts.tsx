import { CircleAlert, CircleCheck, Info, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  Button,
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from 'react-aria-components';
import { problemIn } from '../bridge/bridge.ts';
import { problemText, t } from '../texts/texts.ts';

const ICONS = { success: CircleCheck, accent: Info, danger: CircleAlert };

interface Message {
  text: string;
  tone?: keyof typeof ICONS;
  /** For something that the user may need to write down, such as a path. */
  lasting?: boolean;
  action?: { label: string; run: () => unknown };
}

const SHOWN_MS = 5000;
const LASTING_MS = 30_000;
const toasts = new ToastQueue<Message>({ maxVisibleToasts: 3 });

/** A new message replaces the plain ones. A failure or an offer stays until it is dismissed. */
export function toast(message: Message): void {
  for (const { key, timeout, content } of toasts.visibleToasts)
    if (timeout || content.text === message.text) toasts.close(key);
  const stays = message.tone === 'danger' || message.action;
  toasts.add(message, stays ? {} : { timeout: message.lasting ? LASTING_MS : SHOWN_MS });
}

/** Runs what the user asked for, and tells them if it fails. */
export function attempt(work: () => unknown): void {
  (async () => await work())().catch((error: unknown) =>
    toast({ text: problemText(problemIn(error)), tone: 'danger' }),
  );
}

export function Toasts(): ReactNode {
  return (
    <ToastRegion queue={toasts} className="toasts">
      {({ toast: shown }) => {
        const { text, tone = 'success', action } = shown.content;
        const Icon = ICONS[tone];
        return (
          <Toast toast={shown} className="toast">
            <Icon className={tone} />
            <ToastContent className="grow">
              <Text slot="title">{text}</Text>
            </ToastContent>
            {action && (
              <Button
                className="button"
                onPress={() => {
                  toasts.close(shown.key);
                  attempt(action.run);
                }}
              >
                {action.label}
              </Button>
            )}
            <Button slot="close" className="button quiet icon-only" aria-label={t('dismiss')}>
              <X />
            </Button>
          </Toast>
        );
      }}
    </ToastRegion>
  );
}
