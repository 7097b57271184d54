import { notifications } from '@mantine/notifications';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';

const CLOSE = { closeButtonProps: { 'aria-label': 'Dismiss' }, withBorder: true };

export function announce(message: string): void {
  notifications.show({ message, color: 'teal', ...CLOSE });
}

/** A change made by one click. `run` answers with the words that confirm it. */
export function useAction<Input = void>(
  run: (input: Input) => Promise<string | void>,
): UseMutationResult<string | void, Error, Input> {
  return useMutation({
    mutationFn: run,
    onSuccess: (message) => message && announce(message),
    onError: ({ message }) =>
      notifications.show({ title: 'That did not work', message, color: 'red', autoClose: false, ...CLOSE }),
  });
}
