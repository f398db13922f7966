// The sign-in forms are served before the app, so they pick light or dark as Mantine would.
if (!document.getElementById("react-entry-point")) {
  const chosen = localStorage.getItem("mantine-color-scheme-value") ?? "auto";
  const dark = chosen === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : chosen === "dark";
  document.documentElement.dataset.mantineColorScheme = dark ? "dark" : "light";
}
