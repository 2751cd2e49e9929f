/* The baseline for start-up. */
int main(void)
{
    return 0;
}
