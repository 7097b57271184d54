/** How many of a workspace's latest scans say what is usual for it, and how many it takes to say so. */
export const HISTORY_LENGTH = 30;
export const MINIMUM_HISTORY = 3;
