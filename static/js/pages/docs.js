// The interactive description of the REST API. Its requests go out under the page's own sign-in.

SwaggerUIBundle({ url: "openapi.json", dom_id: "#swagger", validatorUrl: null, docExpansion: "list" });
