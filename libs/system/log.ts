import { pino, type Logger } from 'pino';

export type { Logger };

/** JSON lines on standard error, which leaves standard output to a command's result. */
export function createLogger(defaultLevel: 'info' | 'warn' | 'silent'): Logger {
  return pino({ level: process.env.DRIFTLINE_LOG_LEVEL ?? defaultLevel }, process.stderr);
}
