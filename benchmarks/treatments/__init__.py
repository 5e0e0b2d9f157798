"""Several arms, doses and instruments, beside their yardsticks and peers."""
