import {
  IconAlertOctagonFilled,
  IconAlertTriangleFilled,
  IconChevronDown,
  IconChevronsUp,
  IconCircleCheckFilled,
  IconClockFilled,
  IconEqual,
  IconHelpHexagonFilled,
  IconInfoCircle,
} from '@tabler/icons-react';
import type { Severity } from '#contracts/finding';
import type { Status } from '#contracts/result';
import type { Look } from './tag.tsx';

/** In the order in which they need someone. */
export const STATUS: Record<Status, Look> = {
  drifted: { label: 'Drifted', tone: 'warning', icon: IconAlertTriangleFilled },
  unknown: { label: 'Unknown', tone: 'doubt', icon: IconHelpHexagonFilled },
  pending: { label: 'Pending', tone: 'info', icon: IconClockFilled },
  clean: { label: 'Clean', tone: 'success', icon: IconCircleCheckFilled },
};

export const STATUSES = Object.keys(STATUS) as Status[];

/** The worst first. */
export const SEVERITY: Record<Severity, Look> = {
  critical: { label: 'Critical', tone: 'danger', icon: IconAlertOctagonFilled },
  high: { label: 'High', tone: 'warning', icon: IconChevronsUp },
  medium: { label: 'Medium', tone: 'caution', icon: IconEqual },
  low: { label: 'Low', tone: 'info', icon: IconChevronDown },
  info: { label: 'Info', tone: 'neutral', icon: IconInfoCircle },
};

export const SEVERITIES = Object.keys(SEVERITY) as Severity[];

export const RESOLVED: Look = { label: 'Resolved', tone: 'success', icon: IconCircleCheckFilled };
