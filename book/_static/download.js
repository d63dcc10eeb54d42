// A browser displays a file:// link and ignores its `download` attribute. So the build wraps each
// page's source in a script that calls this function.
function downloadFile(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
}

for (const link of document.querySelectorAll("a[href*='_sources/']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const script = document.createElement("script");
    script.src = `${link.href}.js`;
    document.head.append(script);
  });
}
