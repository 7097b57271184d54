import { Button, Group, Modal, Stack, type ButtonProps } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { Icon } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { announce } from '../api/action.ts';
import { useRole } from '../api/session.ts';
import { fieldsOf, type Fields } from './fields.tsx';
import { Callout } from './panel.tsx';

interface FormProps {
  /** The words on the button that submits. */
  confirm: string;
  danger?: boolean;
  /** Makes the change, and answers with the words that confirm it. */
  submit: (fields: Fields) => Promise<string>;
  children: ReactNode;
}

function Form({ confirm, danger, submit, close, children }: FormProps & { close: () => void }): ReactNode {
  const change = useMutation({
    mutationFn: submit,
    onSuccess: (message) => {
      announce(message);
      close();
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate(fieldsOf(event.currentTarget));
      }}
    >
      <Stack gap="sm">
        {children}
        {change.error && (
          <div role="alert">
            <Callout tone="danger">{change.error.message}</Callout>
          </div>
        )}
        <Group justify="flex-end" gap={8} mt={4}>
          <Button onClick={close}>Cancel</Button>
          <Button
            type="submit"
            variant="filled"
            color={danger ? 'red' : undefined}
            loading={change.isPending}
          >
            {confirm}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

interface FormDialogProps extends FormProps {
  /** The words on the button that opens it. */
  label: string;
  title: string;
  icon?: Icon;
  button?: ButtonProps;
  wide?: boolean;
}

/** A button that opens a form. Viewers do not see it. */
export function FormDialog({ label, title, icon: Shape, button, wide, ...form }: FormDialogProps): ReactNode {
  const [opened, { open, close }] = useDisclosure();
  if (!useRole('operator')) return null;
  return (
    <>
      <Button leftSection={Shape && <Shape size={14} aria-hidden />} onClick={open} {...button}>
        {label}
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        title={<strong>{title}</strong>}
        size={wide ? 640 : 480}
        closeOnClickOutside={false}
      >
        <Form {...form} close={close} />
      </Modal>
    </>
  );
}
