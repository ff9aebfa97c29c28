export function serve(greeting: string) {
  return {
    greet: (name: string) => ({ text: `${greeting}, ${name}`, pid: process.pid }),
    fail() {
      throw new Error("refused");
    },
    die: () => process.exit(1),
  };
}
