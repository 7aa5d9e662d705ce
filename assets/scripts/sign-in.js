// Moves a private link's key from the address into the form, and so out of sight.
{
  const key = document.querySelector("#sign-in [name=key]");
  const take = () => {
    key.value = location.hash.slice(1) || key.value;
    history.replaceState(null, "", location.pathname);
  };
  if (key) {
    take();
    addEventListener("hashchange", take);
  }
}
