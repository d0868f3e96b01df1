import type { NativeExtras } from '#shared/native.ts';

/** Undefined in a browser. */
export const native = (window as { sconsoleNative?: NativeExtras }).sconsoleNative;
