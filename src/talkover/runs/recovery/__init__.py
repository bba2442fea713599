"""The recovery suite's runs. They make requests in place of calls, so they have a runner of their own."""
