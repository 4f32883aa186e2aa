"""Who a request is from: passwords, API tokens and other systems' JSON Web Tokens."""
