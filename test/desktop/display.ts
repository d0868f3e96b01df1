/** What a program with a cleared environment needs to open a window. */
export function displayEnvironment(): Record<string, string> {
  const display = Object.entries(process.env).filter(([name]) =>
    /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR)$/.test(name),
  );
  return Object.fromEntries(display) as Record<string, string>;
}
