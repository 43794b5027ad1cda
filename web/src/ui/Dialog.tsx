import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { createContext, type ReactNode, use, useRef, useState } from "react";
import { Button, IconButton } from "./Button";
import { Form } from "./fields";
import { ErrorNote } from "./states";
import { toast } from "./Toasts";

const OpenContext = createContext<(dialog: ReactNode) => void>(() => {});

/** Shows a dialog, or with null closes it. It outlives the menu or the row that has opened it. */
export const useOpenDialog = () => use(OpenContext);

export function DialogHost({ children }: { children: ReactNode }) {
  const [dialog, open] = useState<ReactNode>(null);
  return (
    <OpenContext value={open}>
      {children}
      {dialog}
    </OpenContext>
  );
}

/** The frame of a dialog, which holds the focus and gives it back. It needs a `Radix.Title`. */
export function Modal({ className, onClose, children }: { className: string; onClose(): void; children: ReactNode }) {
  const [opener] = useState(() => {
    const focused = document.activeElement;
    return document.getElementById(focused?.closest("[role=menu]")?.getAttribute("aria-labelledby") ?? "") ?? focused;
  });
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className={className}
          aria-describedby={undefined}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
          }}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

export function Dialog({ title, wide, children }: { title: string; wide?: boolean; children: ReactNode }) {
  const open = useOpenDialog();
  return (
    <Modal className={wide ? "dialog wide" : "dialog"} onClose={() => open(null)}>
      <ModalTitle className="dialog-title">{title}</ModalTitle>
      {children}
      <IconButton className="dialog-close" icon={X} label="Close" onClick={() => open(null)} />
    </Modal>
  );
}

interface FormDialogProps {
  title: string;
  verb: string;
  danger?: boolean;
  wide?: boolean;
  disabled?: boolean;
  submit(): Promise<unknown>;
  children: ReactNode;
}

/** A dialog that closes once its write is done, and otherwise shows why not. If it is closed sooner, the write goes on. */
export function FormDialog({ title, verb, danger, wide, disabled, submit, children }: FormDialogProps) {
  const open = useOpenDialog();
  const form = useRef<HTMLFormElement>(null);
  const write = useMutation({
    mutationFn: submit,
    // Another dialog may have taken its place by then.
    onSuccess: () => form.current && open(null),
    onError: (error) => form.current ?? toast.error(`“${title}” has failed. ${error.message}`),
  });
  return (
    <Dialog title={title} wide={wide}>
      <Form ref={form} onSubmit={write.mutate}>
        {children}
        <ErrorNote error={write.error} />
        <div className="actions">
          <Button onClick={() => open(null)}>Cancel</Button>
          <Button type="submit" look={danger ? "danger" : "primary"} disabled={disabled} busy={write.isPending}>
            {verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
