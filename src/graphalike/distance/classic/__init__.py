"""The classic approximations, as baselines. All but HED depend on the order of the nodes."""
