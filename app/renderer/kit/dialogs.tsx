import { X } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Dialog, Form, Heading, Modal, ModalOverlay } from 'react-aria-components';
import { create } from 'zustand';
import type { Task } from '../bridge/hooks.ts';
import { t } from '../texts/texts.ts';
import { Button } from './button.tsx';
import { ProblemNote } from './notes.tsx';

/** Closes a dialog with its answer, or with none when it was dismissed. */
export type Close<Value = never> = (value?: Value) => void;

const useDialogs = create<{ open: { id: number; render: () => ReactNode }[] }>(() => ({ open: [] }));
let lastId = 0;

export function openDialog<Value = never>(
  render: (close: Close<Value>) => ReactNode,
): Promise<Value | undefined> {
  const id = ++lastId;
  return new Promise((resolve) => {
    const close: Close<Value> = (value) => {
      useDialogs.setState(({ open }) => ({ open: open.filter((dialog) => dialog.id !== id) }));
      resolve(value);
    };
    useDialogs.setState(({ open }) => ({ open: [...open, { id, render: () => render(close) }] }));
  });
}

export function isDialogOpen(): boolean {
  return useDialogs.getState().open.length > 0;
}

export function Dialogs(): ReactNode {
  return useDialogs().open.map(({ id, render }) => <Fragment key={id}>{render()}</Fragment>);
}

interface FrameProps {
  title: string;
  close: () => void;
  size?: 'small' | 'medium' | 'large';
  role?: 'dialog' | 'alertdialog';
  children: ReactNode;
}

export function DialogFrame({ title, close, size = 'small', role, children }: FrameProps): ReactNode {
  return (
    <ModalOverlay isOpen onOpenChange={() => close()} className="backdrop">
      <Modal className={`modal ${size}`}>
        <Dialog className="dialog" role={role}>
          <div className="dialog-head">
            <Heading slot="title">{title}</Heading>
            <Button icon={X} label={t('close')} look="quiet" className="icon-only" onPress={() => close()} />
          </div>
          {children}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}

interface FormProps extends FrameProps {
  submitLabel: string;
  onSubmit: () => Promise<unknown>;
  task: Task;
  cannotSubmit?: boolean;
}

export function FormDialog({
  submitLabel,
  onSubmit,
  task,
  cannotSubmit,
  children,
  ...frame
}: FormProps): ReactNode {
  return (
    <DialogFrame {...frame}>
      <Form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          task.run(onSubmit);
        }}
      >
        <div className="dialog-body stack">
          {children}
          <ProblemNote problem={task.problem} />
        </div>
        <div className="dialog-foot">
          <Button label={t('cancel')} onPress={() => frame.close()} />
          <Button
            type="submit"
            look="primary"
            label={submitLabel}
            isBusy={task.busy}
            isDisabled={cannotSubmit}
          />
        </div>
      </Form>
    </DialogFrame>
  );
}

interface Question {
  title: string;
  body: string;
  yes: string;
  no?: string;
  destructive?: boolean;
}

/** The focus starts on the safe answer. */
export async function confirm({ title, body, yes, no, destructive }: Question): Promise<boolean> {
  const answer = await openDialog<true>((close) => (
    <DialogFrame title={title} close={close} role="alertdialog">
      <p className="dialog-body">{body}</p>
      <div className="dialog-foot">
        <Button label={no ?? t('cancel')} autoFocus onPress={() => close()} />
        <Button label={yes} look={destructive ? 'destructive' : 'primary'} onPress={() => close(true)} />
      </div>
    </DialogFrame>
  ));
  return answer ?? false;
}
