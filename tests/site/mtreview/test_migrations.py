def test_the_migrations_match_the_models(command):
    assert "No changes" in command("makemigrations", "--check", "--dry-run")
